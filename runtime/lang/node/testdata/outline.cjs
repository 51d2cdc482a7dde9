// Prints what the TypeScript compiler's parser finds in each file that standard input names, as a line of JSON.

const fs = require("node:fs");
const ts = require("../driver/node_modules/typescript");

const KEYWORDS = new Map([
  [ts.SyntaxKind.FunctionDeclaration, "function"],
  [ts.SyntaxKind.ClassDeclaration, "class"],
  [ts.SyntaxKind.InterfaceDeclaration, "interface"],
  [ts.SyntaxKind.TypeAliasDeclaration, "type"],
  [ts.SyntaxKind.EnumDeclaration, "enum"],
  [ts.SyntaxKind.ModuleDeclaration, "namespace"],
  [ts.SyntaxKind.VariableStatement, "variable"],
]);

function namesOf(node) {
  if (ts.isVariableStatement(node)) {
    return node.declarationList.declarations.map((d) => d.name).filter(ts.isIdentifier);
  }
  const isGlobal = node.flags & ts.NodeFlags.GlobalAugmentation;
  return KEYWORDS.has(node.kind) && node.name && ts.isIdentifier(node.name) && !isGlobal ? [node.name] : [];
}

function describe(node, file) {
  const lineAt = (offset) => file.getLineAndCharacterOfPosition(offset).line + 1;
  const names = namesOf(node).map((name) => name.getText(file));
  return `${lineAt(node.getStart(file))}-${lineAt(node.end)} ${KEYWORDS.get(node.kind) ?? ""} [${names.join(" ")}]`;
}

function specifierOf(node, file) {
  if (ts.isCallExpression(node)) {
    return ["require", "import"].includes(node.expression.getText(file)) ? node.arguments[0] : undefined;
  }
  if (ts.isExternalModuleReference(node)) {
    return node.expression;
  }
  return ts.isImportTypeNode(node) ? node.argument.literal : node.moduleSpecifier;
}

function importsOf(file) {
  const imports = [];
  // Generated code nests too deeply for recursion.
  for (const stack = [file]; stack.length > 0; ) {
    const node = stack.pop();
    const specifier = specifierOf(node, file);
    if (specifier && ts.isStringLiteral(specifier)) {
      imports.push(specifier);
    }
    ts.forEachChild(node, (child) => void stack.push(child));
  }
  return imports.sort((a, b) => a.pos - b.pos).map((specifier) => specifier.getText(file).slice(1, -1));
}

for (const name of fs.readFileSync(0, "utf8").trim().split("\n")) {
  const file = ts.createSourceFile(name, fs.readFileSync(name, "utf8"), ts.ScriptTarget.Latest);
  if (file.parseDiagnostics.length === 0) {
    const statements = file.statements.filter((node) => !ts.isEmptyStatement(node)).map((node) => describe(node, file));
    fs.writeFileSync(1, JSON.stringify({ file: name, statements, imports: importsOf(file) }) + "\n");
  }
}
