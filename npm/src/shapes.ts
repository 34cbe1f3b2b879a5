/** Building blocks of the document types. */

export type Optional<Keys> = { readonly [Key in keyof Keys]?: Keys[Key] | null | undefined };
/** Any text is accepted, as it may come from a form or a file; editors suggest the known words. */
export type Word<Known extends string> = Known | (string & {});

/** What a document may hold and JSON cannot. Temporal's values and this package's have a tag. */
type Live = Date | ((year: never) => unknown) | { readonly [Symbol.toStringTag]: string } | null | undefined;

/** A document as `toJSON` gives it: plain JSON, which the caller may change. */
export type Stored<Document> = Document extends string | number
  ? Document
  : Document extends Live
    ? never
    : Document extends readonly (infer Item)[]
      ? Stored<Item>[]
      : {
          -readonly [Key in keyof Document]: Key extends "overrides"
            ? Overrides<Document[Key]>
            : Key extends "rrule"
              ? string
              : Stored<Document[Key]>;
        };

/** Only here does null mean something: a skip. */
type Overrides<Entries> =
  Entries extends Readonly<Record<string, infer To>> ? Record<string, Stored<To> | Extract<To, null>> : never;
