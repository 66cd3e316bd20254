// The text box and the list of drafts. No button overwrites a draft, and nor does another tab.

import * as drafts from "./drafts.js";

const EXAMPLE_KEY = "example";
const DEFAULT_NAME = "My scores";
const TIME_FORMAT = new Intl.DateTimeFormat("en-GB", {
  day: "numeric",
  month: "short",
  hour: "numeric",
  minute: "numeric",
  second: "numeric",
});

export class ScoreForm {
  #textBox = /** @type {HTMLTextAreaElement} */ (document.getElementById("league-scores"));
  #select = /** @type {HTMLSelectElement} */ (document.getElementById("league-draft"));
  #deleteButton = document.getElementById("league-delete");
  #example;
  #onChange;
  #key = EXAMPLE_KEY;
  /** The text that this tab last loaded or saved under #key. */
  #savedText = "";
  /** The name of the scores, for messages and the CSV file. */
  name = DEFAULT_NAME;

  /** `example` has a `name` and a `text`. `onChange` is called whenever the scores change. */
  constructor(example, onChange) {
    this.#example = example;
    this.#onChange = onChange;
    this.#textBox.oninput = () => this.#saveEdit();
    this.#select.onchange = () => this.#showDraft(this.#select.value);
    this.#deleteButton.onclick = () => this.#deleteDraft();
    document.getElementById("league-new").onclick = () => {
      this.openText(DEFAULT_NAME, "");
      this.#textBox.focus();
    };
    addEventListener("storage", () => this.#handleStorageChange());
    addEventListener("beforeunload", (event) => {
      if (drafts.hasUnsavedDrafts()) event.preventDefault();
    });
    this.#showDraft(drafts.loadSelection());
  }

  get text() {
    return this.#textBox.value;
  }

  /** Shows `text` as a draft of its own. */
  openText(name, text) {
    this.#showDraft(drafts.addDraft(name, text));
  }

  /** Shows the draft under `key`, or the example if there is none. */
  #showDraft(key) {
    const draft = drafts.loadDraft(key);
    const { name, text } = draft ?? this.#example;
    this.name = name;
    this.#textBox.value = text;
    this.#textBox.setSelectionRange(0, 0);
    this.#textBox.scrollTo(0, 0);
    this.#commitChange(draft ? key : EXAMPLE_KEY, text);
  }

  #saveEdit() {
    if (this.#key === EXAMPLE_KEY) this.name = DEFAULT_NAME;
    const key = this.#isStored() ? this.#key : drafts.createKey();
    drafts.saveDraft(key, this.name, this.text);
    this.#commitChange(key, this.text);
  }

  /** Whether #key still has this tab's text. If not, an edit must go to a new draft. */
  #isStored() {
    return drafts.loadDraft(this.#key)?.text === this.#savedText;
  }

  /** If another tab has overwritten this tab's draft, saves this tab's text as a new one. */
  #handleStorageChange() {
    if (drafts.loadDraft(this.#key) && !this.#isStored()) {
      this.#key = drafts.addDraft(this.name, this.#savedText);
      drafts.saveSelection(this.#key);
    }
    this.#updateControls();
  }

  #deleteDraft() {
    if (!this.#isStored()) return;
    if (this.text && !confirm(`Delete "${this.name}" from this browser?`)) return;
    drafts.deleteDraft(this.#key);
    this.#showDraft(EXAMPLE_KEY);
  }

  #commitChange(key, text) {
    this.#key = key;
    this.#savedText = text;
    drafts.saveSelection(key);
    this.#updateControls();
    this.#onChange();
  }

  #updateControls() {
    const options = drafts.listDrafts().map(([key, { name, savedAt }]) => {
      const state = drafts.isUnsaved(key) ? "not saved" : TIME_FORMAT.format(savedAt);
      return new Option(`${name} (${state})`, key);
    });
    this.#select.replaceChildren(new Option("The example", EXAMPLE_KEY), ...options);
    this.#select.value = this.#key;
    const isStored = this.#isStored();
    if (!isStored && this.#key !== EXAMPLE_KEY) {
      const option = new Option(`${this.name} (deleted in another tab)`, "", true, true);
      this.#select.add(option);
    }
    this.#deleteButton.ariaDisabled = String(!isStored);
    document.getElementById("league-storage-warning").hidden = !drafts.isUnsaved(this.#key);
  }
}
