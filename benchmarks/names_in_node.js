// Print public dotted names, sampled with a seed. Run it in the project: SEED COUNT PACKAGE...
// TypeScript 5, from NODE_PATH, says what each entry point exports, so that the sample owes nothing to docmux.
const fs = require("fs");
const path = require("path");
const ts = require("typescript");

const [seed, count, ...packages] = process.argv.slice(2);
const options = {
  module: ts.ModuleKind.ESNext,
  moduleResolution: ts.ModuleResolutionKind.Bundler,
  customConditions: ["node"],
  types: [],
  noLib: true,
};
let state = Number(seed);
const random = () => (state = (state * 48271) % 2147483647);

// The keys of `exports`; without them, the package and the modules at its top.
function specifiers(name) {
  const folder = path.join("node_modules", name);
  const { exports, types } = JSON.parse(fs.readFileSync(path.join(folder, "package.json")));
  const files = fs.readdirSync(folder);
  const subpaths = exports
    ? Object.keys(exports).filter((key) => key.startsWith(".") && !/\*|\.(json|js|css)$/.test(key))
    : files
        .filter((file) => file.endsWith(".d.ts") && ![types, "index.d.ts"].includes(file))
        .map((file) => file.slice(0, -".d.ts".length))
        .filter((stem) => files.includes(`${stem}.js`))
        .map((stem) => `./${stem}`);
  return [...new Set([".", ...subpaths])].map((subpath) => name + subpath.slice(1));
}

function isPublic(key, member) {
  const isPrivate = member.declarations?.some((each) => ts.getCombinedModifierFlags(each) & ts.ModifierFlags.Private);
  const isHidden = member.getJsDocTags().some((tag) => /^(internal|private|hidden|ignore)$/.test(tag.name));
  return /^[A-Za-z$][\w$]*$/.test(key) && !(member.flags & ts.SymbolFlags.TypeParameter) && !isPrivate && !isHidden;
}

function names(name) {
  const entries = specifiers(name)
    .map((each) => [each, ts.resolveModuleName(each, path.resolve("x.ts"), options, ts.sys).resolvedModule])
    .map(([each, module]) => [each, module?.resolvedFileName ?? ""])
    .filter(([, file]) => /\.d\.[cm]?ts$/.test(file));
  const program = ts.createProgram(entries.map(([, file]) => file), options);
  const checker = program.getTypeChecker();
  const found = new Set();
  for (const [specifier, file] of entries) {
    const module = checker.getSymbolAtLocation(program.getSourceFile(file));
    for (const each of module ? checker.getExportsOfModule(module) : []) {
      if (each.name === "prototype" || each.name.startsWith("_")) continue;
      found.add(`${specifier}.${each.name}`);
      const symbol = each.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(each) : each;
      for (const [key, member] of symbol.members ?? []) {
        if (isPublic(key, member)) found.add(`${specifier}.${each.name}.${key}`);
      }
    }
  }
  return [...found].sort();
}

for (const name of packages) {
  const shuffled = names(name).map((each) => [random(), each]).sort((a, b) => a[0] - b[0]);
  for (const [, each] of shuffled.slice(0, Math.floor(count / packages.length))) console.log(each);
}
