// The lab's Python editor.

import { indentLess, indentMore } from "@codemirror/commands";
import { python } from "@codemirror/lang-python";
import { indentUnit, syntaxHighlighting } from "@codemirror/language";
import { EditorView, keymap } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import { basicSetup } from "codemirror";

/**
 * Creates an editor in `parent`. It calls onChange(source) after each edit, and onRun() on
 * Ctrl+Enter.
 */
export function createEditor(parent, source, { onChange, onRun }) {
  // Tab indents only after a click or a keystroke, so tabbing through the page changes no code.
  let isEditing = false;
  const runBinding = {
    key: "Mod-Enter",
    run: () => {
      onRun();
      return true;
    },
  };
  const tabBinding = {
    key: "Tab",
    run: (view) => isEditing && indentMore(view),
    shift: (view) => isEditing && indentLess(view),
  };
  const view = new EditorView({
    parent,
    doc: source,
    extensions: [
      keymap.of([runBinding, tabBinding]),
      basicSetup,
      python(),
      indentUnit.of("    "),
      syntaxHighlighting(classHighlighter),
      EditorView.contentAttributes.of({
        "aria-label": "Python code",
        "aria-describedby": "lab-keys",
      }),
      EditorView.updateListener.of(({ docChanged, state }) => {
        if (docChanged) onChange(state.doc.toString());
      }),
    ],
  });
  view.dom.addEventListener("pointerdown", () => (isEditing = true));
  view.dom.addEventListener("focusout", () => (isEditing = false));
  view.dom.addEventListener("keydown", (event) => {
    if (!["Tab", "Shift"].includes(event.key)) isEditing = event.key !== "Escape";
    // Sphinx would otherwise treat "/" and the arrow keys as page shortcuts.
    event.stopPropagation();
  });

  return {
    getSource: () => view.state.doc.toString(),
    setSource: (insert) =>
      view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert } }),
    /** Moves the cursor to a line, which highlights it. */
    selectLine(number) {
      const { from } = view.state.doc.line(Math.min(number, view.state.doc.lines));
      view.dispatch({ selection: { anchor: from }, scrollIntoView: true });
    },
    destroy: () => view.destroy(),
  };
}
