declare module "virtual:places" {
  const places: [zone: string, name: string][];
  export default places;
}
