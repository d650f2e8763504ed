// Runs the flow once for each line of JSON on standard input.
import { createInterface } from "node:readline";
import { logger } from "genkit/logging";
import { answerWithSkill, metier } from "./flow.js";

logger.setLogLevel("warn");
for await (const line of createInterface({ input: process.stdin })) {
  const result = await Promise.resolve(line).then(JSON.parse).then(answerWithSkill).catch((error) => ({ error: error.message }));
  console.log(JSON.stringify(result));
}
await metier.disable();
