// Finds the types that a module names in JSDoc comments.

const COMMENT = /\/\*\*[^]*?\*\//g;

/** Matches the star that begins a line of a comment. */
const MARGIN = /^[ \t]*\*(?!\/)/gm;

/** Matches a tag, its type, a bracket if it is optional, and its name. */
const TAG = /^(typedef|property|prop)\s+(?:\{([^]*)\}\s*)?(\[?)([\w$]+)(?![\w$.])/;

/** Returns the text of the type for each @typedef. One with @property tags is spelled as a type in braces. */
export function findTypedefs(source: string): Map<string, string> {
  const typedefs = new Map<string, string>();
  for (const [comment] of source.includes("@typedef") ? source.matchAll(COMMENT) : []) {
    let owner: string | undefined;
    let members: string[] = [];
    for (const text of comment.replace(MARGIN, "").split("@").slice(1)) {
      const [, tag, type = "any", bracket, name = ""] = TAG.exec(withoutDescription(text)) ?? [];
      if (tag === "typedef") {
        owner = name;
        members = [];
        typedefs.set(name, type);
      } else if (tag !== undefined && owner !== undefined) {
        const isOptional = bracket !== "" || type.endsWith("=");
        members.push(`${name}${isOptional ? "?" : ""}: ${type.replace(/^[?!]|=$/g, "")}`);
        typedefs.set(owner, `{${members.join("; ")}}`);
      }
    }
  }
  return typedefs;
}

/** Cuts the text of a tag at the first brace after its type, which belongs to a description. */
function withoutDescription(text: string): string {
  let depth = 0;
  let hasType = false;
  for (const { 0: brace, index } of text.matchAll(/[{}]/g)) {
    if (hasType) {
      return text.slice(0, index);
    }
    depth += brace === "{" ? 1 : -1;
    hasType = depth === 0;
  }
  return text;
}
