import { signal } from "@preact/signals";

export const PAGES = ["play", "learn", "analyse", "watch"] as const;

export interface Route {
  page: (typeof PAGES)[number];
  /** What follows the page's name: #/learn/king/2 gives "king" and "2". */
  details: string[];
  query: URLSearchParams;
}

function current(): Route {
  const [path = "", query] = location.hash.replace(/^#\/?/, "").split("?");
  const [wanted, ...details] = path.split("/");
  const page = PAGES.find((name) => name === wanted) ?? "play";
  return { page, details, query: new URLSearchParams(query) };
}

export const route = signal(current());

addEventListener("hashchange", () => {
  scrollTo(0, 0);
  route.value = current();
});
