// Splits code into tokens, and walks through them. The code has been loaded, so it is well formed.

export interface Token {
  /** A string keeps its quotes. The text of a template string is one token between each two substitutions. */
  text: string;
  /** Its offset in the code. */
  at: number;
  /** Whether a line ends between the token before and this one. */
  startsLine: boolean;
  /** The documentation comment right before it. */
  doc?: string;
}

const SPACE = /\s+/y;
const COMMENT = /\/\/.*|\/\*[^]*?\*\/|^#!.*/y;
const STRING = /"(?:[^"\\\n]|\\[^])*"|'(?:[^'\\\n]|\\[^])*'/y;
/** From a backquote or the end of a substitution, to the next backquote or to the brace of the next substitution. */
const TEMPLATE_TEXT = /(?:[^`\\$]|\\[^]|\$(?!\{))*[`$]?/y;
const REGEX = /\/(?:[^/\\\n[]|\\.|\[(?:[^\]\\\n]|\\.)*\])+\/\w*/y;
const OTHER = /\d[\w.]*|[\w$#\u0080-\uffff]+|=>|\.\.\.|[^]/y;

/** After these a value must come, so that a slash begins a regular expression. */
const BEFORE_VALUE = new Set([..."(,=:[!&|?{;", "=>", "return", "case", "typeof"]);

class Scanner {
  readonly tokens: Token[] = [];
  private at = 0;
  private startsLine = false;
  private doc: string | undefined;
  /** What each open brace begins. */
  private readonly braces: ("block" | "substitution")[] = [];

  constructor(private readonly code: string) {
    while (this.at < code.length) {
      this.scan();
    }
  }

  private match(pattern: RegExp, at = this.at): string | undefined {
    pattern.lastIndex = at;
    return pattern.exec(this.code)?.[0];
  }

  private emit(text: string): void {
    this.tokens.push({ text, at: this.at, startsLine: this.startsLine, doc: this.doc });
    this.at += text.length;
    this.startsLine = false;
    this.doc = undefined;
  }

  private scan(): void {
    const skipped = this.match(SPACE) ?? this.match(COMMENT);
    if (skipped) {
      this.at += skipped.length;
      this.startsLine ||= skipped.includes("\n");
      this.doc = skipped.startsWith("/**") ? skipped : this.doc;
      return;
    }
    if (this.code[this.at] === "`") {
      this.scanTemplateText("`");
      return;
    }
    const expectsValue = BEFORE_VALUE.has(this.tokens.at(-1)?.text ?? ";");
    const regex = expectsValue ? this.match(REGEX) : undefined;
    const text = regex ?? this.match(STRING) ?? this.match(OTHER) ?? "";
    this.emit(text);
    if (text === "{") {
      this.braces.push("block");
    } else if (text === "}" && this.braces.pop() === "substitution") {
      this.scanTemplateText("");
    }
  }

  private scanTemplateText(opening: string): void {
    const text = opening + this.match(TEMPLATE_TEXT, this.at + opening.length);
    // The backquote keeps text after a substitution from passing for a name.
    this.tokens.push({ text: "`" + text.slice(opening.length), at: this.at, startsLine: this.startsLine });
    this.at += text.length;
    this.startsLine = false;
    if (text.endsWith("$") && this.code[this.at] === "{") {
      this.emit("{");
      this.braces.push("substitution");
    }
  }
}

export function tokenize(code: string): Token[] {
  return new Scanner(code).tokens;
}

/** Returns the content of a string token, or any other token as it is. */
export function unquote(text: string): string {
  return text.replace(/^['"]|['"]$/g, "");
}

/** Reports whether a token's text is a name, a keyword or a number. */
export function isWord(text: string): boolean {
  return /^[\w$#\u0080-\uffff]/.test(text);
}

const OPENERS = ["(", "[", "{"];
export const CLOSERS = [")", "]", "}"];

/** A piece of code, with its tokens. No search in it takes longer for the tokens that it does not concern. */
export class Code {
  readonly tokens: Token[];
  /** The indexes at which each text occurs. */
  private readonly places = new Map<string, number[]>();
  /** For each token, the innermost opening bracket around it. That of a closing bracket is its partner. */
  private readonly parents: number[] = [];
  private readonly closers = new Map<number, number>();

  constructor(readonly text: string) {
    this.tokens = tokenize(text);
    const open: number[] = [];
    this.tokens.forEach(({ text }, index) => {
      const places = this.places.get(text) ?? [];
      places.push(index);
      this.places.set(text, places);
      this.parents.push(open.at(-1) ?? -1);
      if (OPENERS.includes(text)) {
        open.push(index);
      } else if (CLOSERS.includes(text)) {
        this.closers.set(open.pop() ?? -1, index);
      }
    });
  }

  /** Returns the text of a token, or "" if there is none at that index. */
  at(index: number): string {
    return this.tokens[index]?.text ?? "";
  }

  startsLine(index: number): boolean {
    return this.tokens[index]?.startsLine ?? false;
  }

  /** Returns the index of the opening bracket around a token, or -1. */
  parent(index: number): number {
    return this.parents[index] ?? -1;
  }

  /** Returns the index after a token, or after the partner of an opening bracket. */
  skip(index: number): number {
    return OPENERS.includes(this.at(index)) ? (this.closers.get(index) ?? this.tokens.length) + 1 : index + 1;
  }

  /** Returns the code from one token up to another. */
  slice(from: number, to: number): string {
    const last = this.tokens[Math.min(to, this.tokens.length) - 1];
    return last && from < to ? this.text.slice(this.tokens[from]?.at, last.at + last.text.length) : "";
  }

  /** Reports whether the given texts follow each other from an index on. */
  spells(start: number, ...texts: string[]): boolean {
    return texts.every((text, n) => this.at(start + n) === text);
  }

  /** Returns the indexes at which the given texts follow each other. */
  findAll(...texts: string[]): number[] {
    return (this.places.get(texts[0] ?? "") ?? []).filter((start) => this.spells(start, ...texts));
  }

  /** Returns the indexes at which a name follows one of keywords, outside any brackets. */
  findDeclarations(name: string, keywords: string[]): number[] {
    return this.findAll(name).filter((index) => keywords.includes(this.at(index - 1)) && this.parent(index) < 0);
  }
}

/** A position among the tokens of some code. */
export class Cursor {
  constructor(
    protected readonly code: Code,
    protected index = 0,
  ) {}

  /** Returns the text of the current token, or of one further on. It is "" at the end. */
  peek(ahead = 0): string {
    return this.code.at(this.index + ahead);
  }

  next(): string {
    return this.code.at(this.index++);
  }

  /** Passes the current token if it is one of texts, and reports whether it was. */
  take(...texts: string[]): boolean {
    if (!texts.includes(this.peek())) {
      return false;
    }
    this.index++;
    return true;
  }

  /** Moves past the first end that is outside any brackets, and reports whether there is one. */
  skipPast(end: string): boolean {
    while (this.peek() !== "" && this.peek() !== end) {
      this.index = this.code.skip(this.index);
    }
    return this.take(end);
  }
}
