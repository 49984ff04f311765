// Copies an OpenAPI description from standard input without its prose and examples, which every test JVM would parse.
const PROSE = new Set(["description", "summary", "title", "example", "examples", "externalDocs", "tags", "x-github"]);

function prune(node, holdsNames) {
  if (node === null || typeof node !== "object") {
    return node;
  }
  if (Array.isArray(node)) {
    return node.map((item) => prune(item, false));
  }
  return Object.fromEntries(
    Object.entries(node)
      .filter(([key]) => holdsNames || !PROSE.has(key))
      .map(([key, value]) => [key, prune(value, !holdsNames && ["properties", "schemas", "parameters"].includes(key))]),
  );
}

process.stdout.write(JSON.stringify(prune(JSON.parse(require("fs").readFileSync(0, "utf8")), false)));
