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

/** Reports whether a token's text is a name, a keyword or a number. */
export function isWord(text: string): boolean {
  return /^[\w$]/.test(text);
}

/** A piece of code, with its tokens. */
export class Code {
  readonly tokens: Token[];

  constructor(readonly text: string) {
    this.tokens = tokenize(text);
  }

  /** Returns the text of a token, or "" if there is none at that index. */
  at(index: number): string {
    return this.tokens[index]?.text ?? "";
  }

  /** Returns the indexes at which the given texts follow each other. */
  findAll(...texts: string[]): number[] {
    const found: number[] = [];
    for (let start = 0; start < this.tokens.length; start++) {
      if (this.at(start) === texts[0] && texts.every((text, n) => this.at(start + n) === text)) {
        found.push(start);
      }
    }
    return found;
  }

  /** Returns the index of the first place where a name follows one of keywords. */
  findDeclaration(name: string, keywords: string[]): number | undefined {
    return this.findAll(name).find((index) => keywords.includes(this.at(index - 1)));
  }
}

const CLOSERS = new Map([
  ["(", ")"],
  ["[", "]"],
  ["{", "}"],
]);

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

  /** Moves to the first of ends that is outside any brackets, and returns the code that it has passed. */
  skipTo(...ends: string[]): string {
    const start = this.offset();
    while (this.peek() !== "" && !ends.includes(this.peek())) {
      const closer = CLOSERS.get(this.next());
      if (closer) {
        this.skipPast(closer);
      }
    }
    return this.code.text.slice(start, this.offset());
  }

  /** Moves past the first end that is outside any brackets, and reports whether there is one. */
  skipPast(end: string): boolean {
    this.skipTo(end);
    return this.take(end);
  }

  private offset(): number {
    return this.code.tokens[this.index]?.at ?? this.code.text.length;
  }
}
