/** The browser's storage for this tab. A browser may forbid it or find it full, and the console works without. */
export const tabStorage = {
  get(name: string): string | undefined {
    try {
      return sessionStorage.getItem(`breakwater.${name}`) ?? undefined;
    } catch {
      return undefined;
    }
  },

  set(name: string, value: string | undefined): void {
    try {
      if (value === undefined) sessionStorage.removeItem(`breakwater.${name}`);
      else sessionStorage.setItem(`breakwater.${name}`, value);
    } catch {
      // The value still lasts until the page is reloaded.
    }
  },
};
