// For tsc: the globals that the book's scripts use and do not define.

// Written by book/tools/explorer.py.
declare const EXPLORER_DATA: {
  min_games_for_rate: number;
  tables: Record<string, { columns: string[]; data: unknown[][] }>;
};
declare const NAME_INDEX: [fragment: string, name: string, description: string][];

// Defined by Sphinx's scripts.
type SphinxQuery = [
  query: string,
  stems: Set<string>,
  excludedStems: Set<string>,
  words: Set<string>,
  objectTerms: Set<string>,
];
declare const Search: {
  output: HTMLElement;
  status: HTMLElement;
  title: HTMLElement;
  query(query: string): void;
  stopPulse(): void;
  _parseQuery(query: string): SphinxQuery;
  _performSearch(...query: SphinxQuery): [string, string, string, string | null][];
};
declare class Stemmer {
  stemWord(word: string): string;
}
declare function splitQuery(query: string): string[];
declare function _highlightText(element: Element, text: string, className: string): void;

declare var MathJax: { startup?: { promise: Promise<void> } } | undefined;

// esbuild loads an imported HTML file as text.
declare module "*.html" {
  const markup: string;
  export default markup;
}
