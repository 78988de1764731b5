// CodeMirror. This file is fetched when the first editor is shown.

import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { json } from "@codemirror/lang-json";
import { HighlightStyle, bracketMatching, indentOnInput, syntaxHighlighting } from "@codemirror/language";
import { Annotation, StateEffect } from "@codemirror/state";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import { tags } from "@lezer/highlight";

/** Marks a change that the program made, which need not be sent back to it. */
const fromProgram = Annotation.define<boolean>();

const COLOURS = HighlightStyle.define([
  { tag: tags.propertyName, color: "var(--accent)" },
  { tag: tags.string, color: "var(--good)" },
  { tag: [tags.number, tags.bool, tags.null], color: "var(--warn)" },
]);

const THEME = EditorView.theme({
  "&": { border: "1px solid var(--control-border)", borderRadius: "var(--radius)", overflow: "hidden" },
  "&.cm-focused": { outline: "2px solid var(--accent)", outlineOffset: "1px" },
  ".cm-scroller": { fontFamily: "inherit", lineHeight: "1.55" },
  ".cm-content": { minHeight: "10rem", padding: "var(--space-2) 0", caretColor: "var(--text)" },
  ".cm-line": { padding: "0 .75rem" },
  ".cm-gutters": { border: "none", background: "var(--surface)", color: "var(--faint)" },
});

const CODE = [lineNumbers(), EditorView.editorAttributes.of({ style: "font-family: var(--code-font)" })];
const JSON_CODE = [CODE, json(), bracketMatching(), indentOnInput(), syntaxHighlighting(COLOURS)];

export class Editor {
  #view: EditorView;

  /** Takes the place of `textarea`, with its text, and with the cursor if it has it. */
  constructor(host: HTMLElement, textarea: HTMLTextAreaElement, onEdit: (text: string) => void) {
    const language = host.dataset.language;
    const isProse = language === "text";
    const label = host.getAttribute("aria-label") ?? textarea.getAttribute("aria-label") ?? "";
    const hadFocus = document.activeElement === textarea;
    this.#view = new EditorView({
      doc: textarea.value,
      selection: { anchor: hadFocus ? textarea.selectionStart : 0 },
      extensions: [
        THEME,
        history(),
        keymap.of([...defaultKeymap, ...historyKeymap]),
        // A wrapped line of Python would seem to have another indent.
        language === "python" ? [] : EditorView.lineWrapping,
        EditorView.contentAttributes.of({ "aria-label": label, spellcheck: String(isProse), tabindex: "0" }),
        isProse ? [] : language === "json" ? JSON_CODE : CODE,
        EditorView.updateListener.of((update) => {
          const isOwn = update.transactions.some((transaction) => transaction.annotation(fromProgram));
          if (update.docChanged && !isOwn) onEdit(update.state.doc.toString());
        }),
      ],
    });
    textarea.replaceWith(this.#view.dom);
    if (hadFocus) this.#view.focus();
    if (language === "python") void this.#addPython();
  }

  async #addPython(): Promise<void> {
    const { PYTHON } = await import("./editor-python.ts");
    this.#view.dispatch({ effects: StateEffect.appendConfig.of(PYTHON) });
  }

  setText(text: string): void {
    const changes = { from: 0, to: this.#view.state.doc.length, insert: text };
    this.#view.dispatch({ changes, annotations: fromProgram.of(true) });
  }

  destroy(): void {
    this.#view.destroy();
  }
}
