import { defineConfig, type Plugin } from "vite";

const BUNDLED = {
  "The chess pieces": "src/board/pieces-licence.txt",
  Preact: "node_modules/preact/LICENSE",
  "Preact Signals": "node_modules/@preact/signals/LICENSE",
  uPlot: "node_modules/uplot/LICENSE",
  "Noto Sans Arabic": "node_modules/@fontsource/noto-sans-arabic/LICENSE",
};

const licences: Plugin = {
  name: "licences",
  async generateBundle() {
    const texts = Object.entries(BUNDLED).map(
      async ([name, path]) => `# ${name}\n\n${await this.fs.readFile(path, { encoding: "utf8" })}`,
    );
    const source = (await Promise.all(texts)).join("\n\n");
    this.emitFile({ type: "asset", fileName: "licences.txt", source });
  },
};

export default defineConfig({
  // Relative, so that it also works below a path of a proxy.
  base: "./",
  build: { assetsInlineLimit: 0 },
  plugins: [licences],
  server: { proxy: { "/api": { target: "http://127.0.0.1:8064", changeOrigin: false } } },
});
