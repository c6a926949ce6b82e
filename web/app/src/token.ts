import { recall, remember } from "./storage.ts";

// Kept in storage, which belongs to this port. A cookie would go to every server on the host.
let given: string | undefined;

/** Takes it out of the address, and so out of bookmarks and screenshots. */
export function adoptToken(): void {
  const address = new URL(location.href);
  const token = address.searchParams.get("token");
  if (token === null || !/^[\w-]+$/.test(token)) return;
  remember("token", (given = token));
  address.searchParams.delete("token");
  history.replaceState(null, "", address);
}

export function tokenHeader(): Record<string, string> {
  const token = recall<string>("token") ?? given;
  return token === undefined ? {} : { "Shahmat-Token": token };
}
