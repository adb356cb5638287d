// The report's scripts are joined into one, so they are linted as one, from standard input.
const browser = ["document", "window", "matchMedia", "DOMPoint", "ResizeObserver"];
const rules = [
  "eqeqeq", "no-const-assign", "no-dupe-keys", "no-eval", "no-implied-eval", "no-redeclare",
  "no-undef", "no-unreachable", "no-unused-vars", "no-var", "prefer-const",
];

export default [
  {
    languageOptions: {
      sourceType: "script",
      globals: Object.fromEntries(browser.map((name) => [name, "readonly"])),
    },
    rules: Object.fromEntries(rules.map((name) => [name, "error"])),
  },
];
