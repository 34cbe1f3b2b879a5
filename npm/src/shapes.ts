/** Building blocks of the document types. */

export type Optional<Keys> = { readonly [Key in keyof Keys]?: Keys[Key] | null | undefined };
/** Any text is accepted, as it may come from a form or a file; editors suggest the known words. */
export type Word<Known extends string> = Known | (string & {});
