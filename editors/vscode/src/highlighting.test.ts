import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { createOnigScanner, createOnigString, loadWASM } from "vscode-oniguruma";
import { INITIAL, type IToken, Registry, parseRawGrammar } from "vscode-textmate";

const cases: [line: string, text: string, scope: string][] = [
  ["tool größe(type: string)", "größe", "entity.name.function"],
  ["tool a(when: string)", "when", "variable.other.property"],
  ["tool a(n: int @min(1))", "@min", "entity.other.attribute-name"],
  ["  /// tool a()", "/// tool a()", "comment.line.documentation"],
  ['  when out.limit == "a // b" -> done', "when", "keyword.control"],
  ['  when out.limit == "a // b" -> done', "a // b", "string.quoted.double"],
  ['  when out.limit == "a // b" -> done', "done", "keyword.control"],
  ['  system "Hello {{ len(name) }}"', "len", "entity.name.function"],
  ["  always #read-only", "#read-only", "entity.name.tag"],
  ["fn paid(order: Order) -> float = 1", "fn", "storage.type"],
  ["fn paid(order: Order) -> float = 1", "paid", "entity.name.function"],
  ["rule @via(mail) except @readonly {", "rule", "storage.type"],
  ["rule @via(mail) except @readonly {", "except", "keyword.control"],
  ["rule @via(mail) except @readonly {", "@readonly", "entity.other.attribute-name"],
  ['  until succeeded #changes per id else "No."', "until succeeded", "keyword.control"],
  ['  until succeeded #changes per id else "No."', "per", "keyword.control"],
  ["  needs tried read since write", "needs tried", "keyword.control"],
  ["  fetch order = get(id: args.id)", "fetch", "keyword.other"],
  ["  let most = 5", "most", "variable.other.constant"],
  ["tool a(id: string) { readonly; key id }", "key", "keyword.other"],
  ["rule get { ensure out.ok; hide out.card }", "ensure", "keyword.control"],
  ["rule get { ensure out.ok; hide out.card }", "hide", "keyword.control"],
  ['  given get(id: "a") returns {}', "given", "keyword.other"],
  ['  expect result not contains "4242"', "expect result", "keyword.other"],
  // The words of rules are still names.
  ["tool fetch(key: string)", "fetch", "entity.name.function"],
  ["  key: string", "key", "variable.other.property"],
  ["  -> fetch(until: 1)", "fetch", "entity.name.function"],
  ["  rule = hide(a: 1)", "  rule ", "source"],
];

void test("the grammar gives each word its scope", async () => {
  await loadWASM(readFileSync("node_modules/vscode-oniguruma/release/onig.wasm"));
  const path = "syntaxes/dendron.tmLanguage.json";
  const grammar = await new Registry({
    onigLib: Promise.resolve({ createOnigScanner, createOnigString }),
    loadGrammar: () => Promise.resolve(parseRawGrammar(readFileSync(path, "utf8"), path)),
  }).loadGrammar("source.dendron");
  assert.ok(grammar);
  for (const [line, text, scope] of cases) {
    const token: IToken | undefined = grammar.tokenizeLine(line, INITIAL).tokens.find((t) => line.slice(t.startIndex, t.endIndex) === text);
    assert.equal(token?.scopes.at(-1), `${scope}.dendron`, `${text} in ${line}`);
  }
});
