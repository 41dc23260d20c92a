// Paths are from the top of the repository, where `npm run lint` starts ESLint.
import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error", "no-implied-eval": "error", "no-eval": "error" } },
  { files: ["**/static/*.js"], ignores: ["**/sw.js"], languageOptions: { globals: globals.browser } },
  { files: ["**/static/sw.js"], languageOptions: { sourceType: "script", globals: globals.serviceworker } },
  { files: ["browser/*.js"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
