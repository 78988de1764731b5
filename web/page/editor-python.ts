// What an editor needs for Python. This file is fetched when the first one is shown.

import { indentWithTab } from "@codemirror/commands";
import { pythonLanguage } from "@codemirror/lang-python";
import { HighlightStyle, bracketMatching, indentOnInput, indentUnit, syntaxHighlighting } from "@codemirror/language";
import { Prec } from "@codemirror/state";
import { EditorView, highlightActiveLineGutter, keymap } from "@codemirror/view";
import { tags } from "@lezer/highlight";

const COLOURS = HighlightStyle.define([
  { tag: tags.keyword, color: "var(--refusal)" },
  { tag: tags.function(tags.definition(tags.variableName)), color: "var(--accent)", fontWeight: "bold" },
  { tag: tags.string, color: "var(--good)" },
  { tag: [tags.number, tags.bool, tags.null, tags.escape], color: "var(--warn)" },
  { tag: tags.comment, color: "var(--faint)", fontStyle: "italic" },
]);

/** Until the next key, Tab moves the focus. The page does not see this Escape, and so stays on its screen. */
function freeTab(view: EditorView): boolean {
  view.setTabFocusMode(60_000);
  return true;
}

export const PYTHON = [
  pythonLanguage,
  indentUnit.of("    "),
  indentOnInput(),
  bracketMatching(),
  highlightActiveLineGutter(),
  syntaxHighlighting(COLOURS),
  Prec.high(keymap.of([indentWithTab, { key: "Escape", run: freeTab }])),
];
