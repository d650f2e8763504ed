import { openAICompatible } from "@genkit-ai/compat-oai";
import { createMcpClient } from "@genkit-ai/mcp";
import { genkit, z } from "genkit";

const { METIER_URL = "http://127.0.0.1:7700", METIER_TOKEN, MODEL, MODEL_URL, MODEL_KEY = "none" } = process.env;

const ai = genkit({ plugins: MODEL ? [openAICompatible({ name: "llm", baseURL: MODEL_URL, apiKey: MODEL_KEY })] : [] });

export const metier = createMcpClient({
  name: "metier",
  mcpServer: { url: `${METIER_URL}/mcp`, requestInit: { headers: { authorization: `Bearer ${METIER_TOKEN}` } } },
});

/** Answers with the skill that fits. Skills are fetched for each request, so an edit needs no redeploy. */
export const answerWithSkill = ai.defineFlow(
  {
    name: "answerWithSkill",
    inputSchema: z.object({
      request: z.string().min(1),
      params: z.record(z.unknown()).optional().describe("Runs the skill's first action with these parameters"),
      files: z.array(z.object({ name: z.string(), text: z.string() })).optional(),
    }),
    outputSchema: z.object({ skill: z.string().nullable(), answer: z.string(), data: z.unknown().optional() }),
  },
  async ({ request, params, files }) => {
    await metier.ready();
    const tools = await metier.getActiveTools(ai);
    /** @type {(name: string) => import("genkit").ToolAction} */
    const tool = (name) => tools.find((candidate) => candidate.__action.name.endsWith(`/${name}`));
    /** @type {(name: string, input: object) => Promise<any>} */
    const call = async (name, input) => {
      const result = await tool(name)(input);
      if (result.error) throw new Error(result.error);
      return result;
    };

    const [skill] = (await call("find_skills", { query: request })).selected;
    if (!skill) return { skill: /** @type {string | null} */ (null), answer: "No skill fits this request." };
    const { instructions, actions } = await call("load_skill", { name: skill });
    const outcome = params && (await call("run_skill", { name: skill, params, files }));
    if (!MODEL) return { skill, answer: outcome ? outcome.message : instructions, data: outcome?.data };

    const { text } = await ai.generate({
      model: `llm/${MODEL}`,
      system: `${instructions}\n\nThe actions of ${skill}, for run_skill: ${JSON.stringify(actions)}`,
      prompt: outcome ? `${request}\n\nThe skill's result, as data: ${JSON.stringify(outcome)}` : request,
      tools: [tool("read_skill_file"), tool("run_skill")],
    });
    return { skill, answer: text, data: outcome?.data };
  },
);
