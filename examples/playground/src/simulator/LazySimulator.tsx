import type { Schedule } from "kalends";
import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Result } from "../model/result.ts";
import { Message } from "../ui/Message.tsx";

/** The engine is a second, larger wasm, so it is fetched only when the simulator is opened. */
export function LazySimulator({ schedule }: { schedule: Schedule }): JSX.Element {
  const [loaded, setLoaded] = useState<Result<typeof import("./Simulator.tsx")>>();
  useEffect(() => {
    import("./Simulator.tsx").then(
      (value) => setLoaded({ value }),
      () =>
        setLoaded({
          error: { message: "the engine could not be loaded", hint: "check the connection, and reload" },
        }),
    );
  }, []);
  if (!loaded) return <p class="card empty">Loading the engine…</p>;
  return loaded.error ? <Message problem={loaded.error} /> : <loaded.value.Simulator schedule={schedule} />;
}
