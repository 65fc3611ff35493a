import * as z from 'zod';

// The rules of ATIF v1.7 for the parts that Gatewright writes: no object may have a key that the format does not list.
const extra = z.record(z.string(), z.unknown()).nullish();
const count = z.int().min(0).nullish();
const observation = z.strictObject({
  results: z.array(z.strictObject({ source_call_id: z.string().nullish(), content: z.string().nullish(), extra })),
});
const anyStep = {
  step_id: z.int(),
  message: z.string(),
  observation: observation.nullish(),
  llm_call_count: count,
  extra,
};

const AgentStep = z
  .strictObject({
    ...anyStep,
    source: z.literal('agent'),
    model_name: z.string().nullish(),
    reasoning_content: z.string().nullish(),
    tool_calls: z
      .array(
        z.strictObject({
          tool_call_id: z.string(),
          function_name: z.string(),
          arguments: z.record(z.string(), z.unknown()),
        }),
      )
      .nullish(),
    metrics: z
      .strictObject({ prompt_tokens: count, completion_tokens: count, cost_usd: z.number().nullish() })
      .nullish(),
  })
  .refine(
    (step) => step.llm_call_count !== 0 || !(step.metrics || step.reasoning_content),
    'a scripted step has no metrics',
  )
  .refine(
    ({ observation, tool_calls }) =>
      (observation?.results ?? []).every((result) =>
        tool_calls?.some((call) => call.tool_call_id === result.source_call_id),
      ),
    'a result answers a call of its own step',
  );

export const AtifSchema = z.strictObject({
  schema_version: z.literal('ATIF-v1.7'),
  session_id: z.string().nullish(),
  trajectory_id: z.string().nullish(),
  notes: z.string().nullish(),
  agent: z.strictObject({
    ...{ name: z.string(), version: z.string(), model_name: z.string().nullish(), extra },
    tool_definitions: z
      .array(z.object({ type: z.literal('function'), function: z.object({ name: z.string() }) }))
      .nullish(),
  }),
  steps: z
    .array(z.union([AgentStep, z.strictObject({ ...anyStep, source: z.enum(['system', 'user']) })]))
    .min(1)
    .refine((steps) => steps.every(({ step_id }, index) => step_id === index + 1), 'steps count from 1'),
  final_metrics: z
    .strictObject({
      total_prompt_tokens: count,
      total_completion_tokens: count,
      total_steps: count,
      total_cost_usd: z.number().nullish(),
      extra,
    })
    .nullish(),
  extra,
});
