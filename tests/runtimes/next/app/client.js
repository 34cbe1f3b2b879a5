"use client";

import * as kalends from "kalends";
import { useEffect } from "react";
import { answer, show } from "../../answer.js";

export default function Client() {
  useEffect(() => void show(() => answer(kalends)), []);
  return null;
}
