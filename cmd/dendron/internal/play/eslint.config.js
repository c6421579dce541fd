import tseslint from "typescript-eslint";

export default tseslint.config({ ignores: ["page/third_party"] }, tseslint.configs.strictTypeChecked, {
  languageOptions: { parserOptions: { projectService: true } },
});
