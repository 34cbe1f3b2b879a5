// The build writes these modules.
declare module "kalends/locales/*" {
  const pack: import("../locale.js").Locale;
  export default pack;
}
