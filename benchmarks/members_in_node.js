// What TypeScript's checker says of a project's packages, as JSON. Run it in the project, which must have TypeScript 5.
//   types PACKAGE...: for each exported class, interface and type alias, the names of its members.
//   standard: the names of JavaScript's and the DOM's globals and their members, and of what Node's modules export.
const path = require("path");
const ts = require(path.resolve("node_modules/typescript"));

const [task, ...packages] = process.argv.slice(2);
const options = {
  module: ts.ModuleKind.ESNext,
  target: ts.ScriptTarget.ESNext,
  moduleResolution: ts.ModuleResolutionKind.Bundler,
  customConditions: ["node"],
  types: ["node"],
  strict: true,
};
const entry = path.resolve("entry.ts");
const host = ts.createCompilerHost(options);
const { getSourceFile } = host;
const code = packages.map((name, number) => `import * as m${number} from "${name}";`).join("\n");
host.getSourceFile = (file, ...rest) =>
  path.resolve(file) === entry ? ts.createSourceFile(file, code, rest[0], true) : getSourceFile(file, ...rest);
const program = ts.createProgram([entry], options, host);
const checker = program.getTypeChecker();
const file = program.getSourceFile(entry);

const isPlain = (symbol) => /^[A-Za-z$][\w$-]*$/.test(symbol.name);
const isPrivate = (symbol) =>
  (symbol.declarations ?? []).some((each) => ts.getCombinedModifierFlags(each) & ts.ModifierFlags.Private);
const followed = (symbol) => (symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol);
const namesOf = (symbols) => symbols.filter((each) => isPlain(each) && !isPrivate(each)).map((each) => each.name);

// A union has the members of any of its choices. Those of texts, numbers and arrays are nobody's question.
function membersOf(type) {
  if (type.isUnion()) return type.types.flatMap(membersOf);
  const isPrimitive = (each) => !(each.flags & (ts.TypeFlags.Object | ts.TypeFlags.Instantiable));
  if (type.isIntersection() ? type.types.some(isPrimitive) : isPrimitive(type)) return [];
  const apparent = checker.getApparentType(type);
  if (apparent.isUnion()) return checker.getBaseConstraintOfType(type).types.flatMap(membersOf);
  const isBuiltIn = checker.isArrayLikeType(apparent) || ["String", "Number"].includes(apparent.symbol?.name);
  return isBuiltIn && !type.isClassOrInterface() ? [] : namesOf(checker.getPropertiesOfType(apparent));
}
const instance = (symbol) => (symbol.flags & ts.SymbolFlags.Type ? membersOf(checker.getDeclaredTypeOfSymbol(symbol)) : []);
const statics = (symbol) => (symbol.flags & ts.SymbolFlags.Value ? membersOf(checker.getTypeOfSymbol(symbol)) : []);

function types() {
  const found = {};
  for (const statement of file.statements) {
    const module = checker.getSymbolAtLocation(statement.moduleSpecifier);
    for (const each of module ? checker.getExportsOfModule(module) : []) {
      const symbol = followed(each);
      if (isPlain(each) && symbol.flags & (ts.SymbolFlags.Class | ts.SymbolFlags.Interface | ts.SymbolFlags.TypeAlias)) {
        const others = [...statics(symbol), ...(symbol.flags & ts.SymbolFlags.Module ? namesOf(checker.getExportsOfModule(symbol)) : [])];
        found[`${statement.moduleSpecifier.text}.${each.name}`] = { members: [...new Set(instance(symbol))], others };
      }
    }
  }
  return found;
}

function standard() {
  const globals = checker.getSymbolsInScope(file, ts.SymbolFlags.Value).filter((each) => isPlain(each) && each.declarations?.length);
  const language = [];
  const dom = [];
  for (const each of globals) {
    const source = each.declarations[0].getSourceFile().fileName;
    const names = [each.name, ...statics(each).filter((name) => name !== "prototype").map((name) => `${each.name}.${name}`)];
    names.push(...instance(each).map((name) => `${each.name}.prototype.${name}`));
    if (/lib\.es/.test(source)) language.push(...names);
    if (/lib\.dom/.test(source)) dom.push(...names);
  }
  const node = checker
    .getAmbientModules()
    .filter((each) => each.name.startsWith('"node:'))
    .flatMap((module) => namesOf(checker.getExportsOfModule(module)).map((name) => `${module.name.slice(1, -1)}.${name}`));
  return { language, dom, node: node.filter((name) => !name.endsWith(".prototype")) };
}

process.stdout.write(JSON.stringify(task === "types" ? types() : standard()));
