// Shows the program's HTML, and tells the program what the user does in it.

import { Idiomorph } from "idiomorph";
import type { Editor } from "./editor.ts";
import type { Send } from "./frame.ts";

/** A list with more items than this is quicker to replace than to morph. */
const LONG_LIST = 20;

interface MountedEditor {
  editor: Editor;
  /** The text that the program last gave, or was last given. */
  text: string;
}

export class Screen {
  #root: HTMLElement;
  #send: Send;
  #editors = new Map<Element, MountedEditor>();
  #html = "";
  #name: string | undefined;

  constructor(root: HTMLElement, send: Send) {
    this.#root = root;
    this.#send = send;
    root.addEventListener("click", (event) => this.#onClick(event));
    root.addEventListener("input", (event) => this.#onInput(event));
    root.addEventListener("change", ({ target }) => this.#takePaste(target));
  }

  /** `name` tells one screen from another. */
  show(html: string, name: string): void {
    const isFirst = this.#name === undefined;
    const isNew = name !== this.#name && !isFirst;
    if (html === this.#html && !isNew) return;
    this.#html = html;
    this.#name = name;
    const hadFocus = this.#root.contains(document.activeElement);
    const task = this.#task()?.dataset.subject;
    if (isNew) this.#root.innerHTML = html;
    else this.#morph(html);
    this.#updateEditors();
    if (isNew) scrollTo(0, 0);
    else if (task !== undefined && task !== this.#task()?.dataset.subject) this.#showTask();
    // The control that had the focus may be gone.
    if (isNew || (hadFocus && !this.#root.contains(document.activeElement))) this.#focusStart();
  }

  /** Lets the next screen take the place of this one, and leaves the scroll position as it is. */
  forgetName(): void {
    this.#name = undefined;
    this.#html = "";
  }

  /** Closes the screen's menu of further actions. Returns whether it was open. */
  closeMenu(): boolean {
    const menu = this.#root.querySelector<HTMLDetailsElement>("#more-actions[open]");
    if (!menu) return false;
    if (menu.contains(document.activeElement)) menu.querySelector("summary")?.focus();
    menu.open = false;
    return true;
  }

  /** The text beside an editor of code. On a phone it stands above the editor. */
  #task(): HTMLElement | null {
    return this.#root.querySelector(".aside > .main[tabindex]");
  }

  /** A hint or the next stage must not appear out of sight. */
  #showTask(): void {
    scrollTo(0, 0);
    if (!document.activeElement?.closest("[data-editor]")) this.#task()?.focus({ preventScroll: true });
  }

  #focusStart(): void {
    const start = this.#root.querySelector<HTMLElement>("input[type=search]") ?? this.#root.querySelector("h1");
    start?.focus({ preventScroll: true });
  }

  #morph(html: string): void {
    const withNewSubject: HTMLElement[] = [];
    Idiomorph.morph(this.#root, html, {
      morphStyle: "innerHTML",
      callbacks: {
        beforeNodeMorphed: (old, fresh) => {
          if (!(old instanceof HTMLElement && fresh instanceof HTMLElement)) return true;
          if (old.dataset.subject !== fresh.dataset.subject) withNewSubject.push(old);
          return !this.#keepsEditor(old, fresh) && !replacesLongList(old, fresh);
        },
        // A <details> that the user has opened stays open.
        beforeAttributeUpdated: (name) => name !== "open",
      },
    });
    // Scrolling makes the browser lay the page out, so it waits until the page is whole.
    for (const pane of withNewSubject) pane.scrollTo(0, 0);
  }

  /** Brings an editor up to date, if `old` has one and `fresh` stands for the same. */
  #keepsEditor(old: HTMLElement, fresh: HTMLElement): boolean {
    const mounted = this.#editors.get(old);
    if (!mounted) return false;
    const isSame = ["data-language", "aria-label"].every((name) => old.getAttribute(name) === fresh.getAttribute(name));
    if (fresh.dataset.editor === undefined || !isSame) {
      this.#unmount(old);
      return false;
    }
    old.dataset.editor = fresh.dataset.editor;
    const text = fresh.querySelector("textarea")?.value ?? "";
    if (text !== mounted.text) mounted.editor.setText(text);
    mounted.text = text;
    return true;
  }

  #unmount(host: Element): void {
    this.#editors.get(host)?.editor.destroy();
    this.#editors.delete(host);
  }

  #updateEditors(): void {
    for (const host of this.#editors.keys()) {
      if (!host.isConnected) this.#unmount(host);
    }
    if (this.#root.querySelector("[data-editor] > textarea")) void this.#mountEditors();
  }

  /** Until CodeMirror has come, the user types in a plain text area. */
  async #mountEditors(): Promise<void> {
    const { Editor } = await import("./editor.ts");
    for (const textarea of this.#root.querySelectorAll<HTMLTextAreaElement>("[data-editor] > textarea")) {
      const host = textarea.parentElement as HTMLElement;
      const mounted: MountedEditor = {
        text: textarea.value,
        editor: new Editor(host, textarea, (text) => {
          mounted.text = text;
          this.#send({ edit: { target: Number(host.dataset.editor), text } });
        }),
      };
      this.#editors.set(host, mounted);
    }
  }

  #onClick(event: MouseEvent): void {
    if (!(event.target as Element).closest("summary")) this.closeMenu();
    const control = (event.target as Element).closest("[data-act]");
    if (!control || control.matches("a[href]")) return;
    // On a phone, the verdict on the code is far below the task.
    if (control.id === "main-action" && this.#task()) {
      this.#root.querySelector(".feedback")?.scrollIntoView({ block: "center" });
    }
    // A click changes a radio button even if the program's next HTML is the same as its last.
    this.#html = "";
    this.#send({ act: Number(control.getAttribute("data-act")) });
  }

  #onInput(event: Event): void {
    const { target } = event;
    if (!(target instanceof HTMLInputElement || target instanceof HTMLTextAreaElement)) return;
    const position = target.dataset.field ?? target.parentElement?.dataset.editor;
    if (position !== undefined) this.#send({ edit: { target: Number(position), text: target.value } });
    // A phone's keyboard pastes by typing the whole text at once. What is typed by hand is taken when it is finished.
    const { inputType, data } = event as InputEvent;
    if (inputType?.startsWith("insertFrom") || (inputType === "insertText" && (data?.length ?? 0) > 1)) {
      this.#takePaste(target);
    }
  }

  #takePaste(target: EventTarget | null): void {
    if (!(target instanceof HTMLTextAreaElement) || target.dataset.paste === undefined || !target.value) return;
    const paste = target.value;
    target.value = "";
    this.#send({ paste });
  }
}

/** Gives `old` the items of `fresh`, if they are the same kind of long list and the user is not in it. */
function replacesLongList(old: HTMLElement, fresh: HTMLElement): boolean {
  const isLong = old.matches("ul.choices") && fresh.childElementCount > LONG_LIST;
  if (!isLong || old.className !== fresh.className || old.contains(document.activeElement)) return false;
  if (!old.isEqualNode(fresh) || old.querySelector("input")) old.replaceChildren(...fresh.children);
  return true;
}
