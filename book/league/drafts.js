// The reader's scores in localStorage. A draft is `{ name, text, savedAt }`, under a key of its own.

const KEY_PREFIX = "condwins-league:1:";
const SELECTION_KEY = "condwins-league:selection";

// Drafts that storage refused, because it is full or blocked. This is their only copy.
const unsavedDrafts = new Map();

/** Returns the result of `access`, or undefined if the browser denies it. */
function tryStorage(access) {
  try {
    return access();
  } catch {
    return undefined;
  }
}

export const createKey = () => KEY_PREFIX + crypto.getRandomValues(new Uint32Array(2)).join("-");

export const isUnsaved = (key) => unsavedDrafts.has(key);

export const hasUnsavedDrafts = () => unsavedDrafts.size > 0;

/** Returns the draft, or a nullish value if there is none. */
export const loadDraft = (key) =>
  unsavedDrafts.get(key) ?? tryStorage(() => JSON.parse(localStorage.getItem(key)));

/** Returns `[key, draft]` for every draft, the most recent first. */
export function listDrafts() {
  const storedKeys = tryStorage(() => Object.keys(localStorage)) ?? [];
  return [...new Set([...storedKeys, ...unsavedDrafts.keys()])]
    .filter((key) => key.startsWith(KEY_PREFIX))
    .map((key) => [key, loadDraft(key)])
    .filter(([, draft]) => draft)
    .sort(([, first], [, second]) => second.savedAt - first.savedAt);
}

export function saveDraft(key, name, text) {
  const draft = { name, text, savedAt: Date.now() };
  try {
    localStorage.setItem(key, JSON.stringify(draft));
    unsavedDrafts.delete(key);
  } catch {
    unsavedDrafts.set(key, draft);
  }
}

/** Saves a new draft, unless an identical one exists. Returns its key. */
export function addDraft(name, text) {
  const isIdentical = ([, draft]) => draft.name === name && draft.text === text;
  const key = listDrafts().find(isIdentical)?.[0] ?? createKey();
  saveDraft(key, name, text);
  return key;
}

export function deleteDraft(key) {
  unsavedDrafts.delete(key);
  tryStorage(() => localStorage.removeItem(key));
}

/** Records which draft this tab shows, for when it reloads. */
export const saveSelection = (key) => tryStorage(() => sessionStorage.setItem(SELECTION_KEY, key));

/** Returns the key that this tab showed, or in a new tab that of the most recent draft. */
export const loadSelection = () =>
  tryStorage(() => sessionStorage.getItem(SELECTION_KEY)) ?? listDrafts()[0]?.[0];
