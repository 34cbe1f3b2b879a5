// Leaves out the default export, a loader that only `kalends/slim` needs, so that bundlers can drop it.

export * from "#glue";
