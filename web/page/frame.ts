// What the page and the program say to each other. src/app/tui/web.rs is the other side.

/** The links of the open screens, from the first to the top one. A screen that has none is `null`. */
export type Trail = (string | null)[];

export type Key = string | { Char: string } | { F: number };

export type PageEvent =
  | "tick"
  | "refresh"
  | "import"
  | "export"
  | { act: number }
  | { edit: { target: number; text: string } }
  | { paste: string }
  | { key: { key: Key; control: boolean; alt: boolean } }
  | { link: string }
  | { trail: Trail }
  | { restore: string }
  | { hand_in: string }
  | { own_labs: string }
  | { python: "loading" | "ready" | "failed" }
  | { job: JobUpdate };

export type Send = (event: PageEvent) => void;

export interface Frame {
  html: string;
  title: string;
  /** When this changes, the user is on another screen. */
  screen: string;
  /** What follows the `#` in the page's address. */
  link: string;
  trail: Trail;
  /** When this changes, the browser's history gets a new entry. */
  entry: string;
  /** What the program wants back after a reload, if that has changed. */
  journal: string | null;
  is_typing: boolean;
  is_slide: boolean;
  name: string | null;
  wake_ms: number | null;
  /** What the Worker should be doing. */
  job: JobOrder | null;
}

/** Only the program reads an order or a result. */
export interface JobOrder {
  id: number;
  order: string;
}

export interface JobUpdate {
  id: number;
  results: string[];
  end: null | "done" | "stuck" | { broken: string };
}

/** A screen that was made with the site, to be read while the program is on its way. */
export interface Preview {
  html: string;
  title: string;
  /** Where each `data-act` leads, if that is to another preview. */
  links: Record<string, string>;
}
