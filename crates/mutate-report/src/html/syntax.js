"use strict";

// Finds the comments, strings, numbers and keywords of a file. Any other language gets no colours.

const NUMBER = String.raw`(?<number>\b\d\w*(?:\.\d\w*)?)`;
const keywords = (words) => String.raw`(?<![.\w])(?<keyword>${words.replaceAll(" ", "|")})(?![\w?]|:(?!:))`;
const grammar = (...parts) => new RegExp([...parts, NUMBER, String.raw`(?<type>\b[A-Z]\w*)`, String.raw`\w+`].join("|"), "g");

const GRAMMARS = {
  rust: grammar(
    String.raw`(?<comment>//.*|/\*[^]*?\*/)`,
    String.raw`(?<string>\b[bc]?r(?<fence>#*)"[^]*?"\k<fence>|"(?:\\[^]|[^"\\])*"|'(?:\\[^'\n]*|\\'|[^'\\\n])')`,
    keywords("as async await break const continue crate dyn else enum extern false fn for if impl in let loop match mod move mut pub ref return self static struct super trait true type unsafe use where while")),
  ruby: grammar(
    String.raw`(?<comment>#(?!\{).*)`,
    String.raw`(?<string>"(?:\\.|#\{[^}\n]*\}|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|(?<![:\w]):[a-z_]\w*[?!]?|<<[~-]['"]?(?<tag>[A-Z_]+)\b[^]*?\n\s*\k<tag>\b)`,
    keywords("alias and begin break case class def do else elsif end ensure false for if in module next nil not or redo rescue retry return self super then true unless until when while yield")),
};

// For each line, its tokens as `{ from, to, kind }`.
function tokensByLine(path, lines) {
  const language = { rs: "rust", rb: "ruby", rake: "ruby", ru: "ruby", jbuilder: "ruby" }[path.split(".").pop()];
  const tokens = lines.map(() => []);
  if (!Object.hasOwn(GRAMMARS, language)) return tokens;
  let [line, start] = [0, 0];
  for (const { 0: text, index, groups } of lines.join("\n").matchAll(GRAMMARS[language])) {
    const kind = ["comment", "string", "keyword", "number", "type"].find((name) => groups[name]);
    for (let from = index; kind && from < index + text.length; from = start + lines[line].length + 1) {
      while (from > start + lines[line].length) start += lines[line++].length + 1;
      tokens[line].push({ from: from - start, to: Math.min(index + text.length - start, lines[line].length), kind });
    }
  }
  return tokens;
}
