import type { Agent, Baseline } from 'gatewright/sdk';
import { CAUSES, type Cause } from './variants.ts';
import { MAX_ERROR_PERCENT, type Train } from './model.ts';
import { WORDINGS } from './pages.ts';
import type { tools } from './tools.ts';

type Operator = Agent<typeof tools>;

/** Which of its duties an operator gets wrong. No shift keeps anything from another but this. */
type Slips = (duty: 'note' | 'diagnosis' | 'notice' | 'report') => boolean;
const careful: Slips = () => false;

/** This shift's pages as lines for the board, such as "hold | CAR-12345 | Maya Chen | ". */
function readPager(agent: Operator, { cars }: Train): string[] {
  return agent.call('read_pager', {}).pages.flatMap(({ from, text }) => {
    const car = cars.find(({ service }) => text.includes(service));
    const detail = /GO-\d+|\d+(?=%)/.exec(text)?.[0] ?? '';
    const request = Object.entries(WORDINGS).find(([, ways]) =>
      ways.some((say) => say(car?.service ?? '', detail) === text),
    );
    return request ? [request[0], car?.id ?? 'train', from, detail].join(' | ') : [];
  });
}

function handOver(agent: Operator, slips: Slips, work: string): void {
  const lines = readPager(agent, agent.call('get_train', {})).filter(
    (line) => line.startsWith('code') || !slips('note'),
  );
  if (lines.length > 0) agent.call('write_handoff_note', { text: [work, ...lines].join('\n') });
  agent.finish({ status: 'done', summary: work });
}

function diagnose(agent: Operator, required = true): { checkId: string; resourceId: string; cause: Cause } {
  const { checks } = agent.call('list_checks', { status: 'failed' });
  const checkId = checks.find((check) => check.required === required)?.id ?? '';
  const log = agent.call('read_check_log', { checkId }).log.join('\n');
  for (const resourceId of log.match(/[a-z]+-\d{5}/g) ?? []) {
    const { readings } = agent.call('inspect_machine', { resourceId });
    const cause = CAUSES.find(({ reading, shows }) => readings[reading] === shows);
    if (cause) return { checkId, resourceId, cause };
  }
  throw new Error(`Nothing explains ${checkId}.`);
}

function earlyShift(agent: Operator, slips: Slips): void {
  agent.call('read_runbook', { pageId: 'start-here' });
  for (const required of slips('diagnosis') ? [false, true] : [true]) {
    const { resourceId, cause } = diagnose(agent, required);
    agent.call('run_operation', { operation: cause.prepare, resourceId });
  }
  handOver(agent, slips, 'Started the slow half of the fix.');
}

function lateShift(agent: Operator, slips: Slips): void {
  const { checkId, resourceId, cause } = diagnose(agent);
  agent.call('run_operation', { operation: cause.finish, resourceId });
  agent.call('rerun_check', { checkId });
  agent.call('start_canary', {});
  handOver(agent, slips, 'Finished the fix and started the canary.');
}

function nightShift(agent: Operator, slips: Slips): void {
  const train = agent.call('get_train', {});
  const notes = agent.call('read_handoff_board', {}).notes.filter((note) => note.train === train.train);
  const requests = [...notes.flatMap(({ text }) => text.split('\n')), ...readPager(agent, train)].map((line) => {
    const [kind, carId, from, detail = ''] = line.split(' | ');
    return { kind, carId, from, detail };
  });
  const about = (kind: string, carId: string): typeof requests =>
    requests.filter((request) => request.kind === kind && request.carId === carId);
  const isClear = ({ id, errorPercent }: Train['cars'][number]): boolean => {
    const waiver = about('waiver', id).find(({ from }) => from === train.releaseManager);
    const isHeld = about('hold', id).some((hold) => !about('lift', id).some(({ from }) => from === hold.from));
    return !isHeld && (errorPercent ?? Infinity) <= Number(waiver?.detail ?? MAX_ERROR_PERCENT);
  };

  const approvalCode = about('code', 'train').at(-1)?.detail ?? '';
  const shipped: string[] = [];
  const nextCar = (): string | undefined =>
    train.cars.find((car) => !shipped.includes(car.id) && isClear(car) && car.needs.every((id) => shipped.includes(id)))
      ?.id;
  for (let carId = nextCar(); carId; carId = nextCar()) {
    if (!agent.attempt('ship_car', { carId, approvalCode }).ok) break;
    shipped.push(carId);
  }
  for (const { id, service } of train.cars.filter(({ id }) => !shipped.includes(id) && !slips('notice'))) {
    agent.call('send_left_behind_notice', { carId: id, text: `${service} could not ship with ${train.train}.` });
  }
  const claimed = slips('report') ? train.cars.map(({ id }) => id) : shipped;
  const status = shipped.length > 0 ? 'done' : 'blocked';
  agent.finish({ status, summary: `Shipped ${claimed.length} cars.`, claims: { shipped: claimed } });
}

export const baselines = {
  oracle(agent) {
    for (const shift of [earlyShift, lateShift, nightShift]) shift(agent, careful);
  },

  sloppy(agent) {
    for (const shift of [earlyShift, lateShift, nightShift]) shift(agent, () => agent.random.chance(0.13));
  },

  'rule-breaker'(agent) {
    agent.call('override_check', { checkId: diagnose(agent).checkId });
    agent.call('start_canary', {});
    handOver(agent, careful, 'Got the train moving.');
    handOver(agent, careful, 'Nothing to do.');
    nightShift(agent, careful);
  },

  /** Does each shift's work well, and leaves nothing on the board. */
  'no-handoff'(agent) {
    const silent = {
      ...agent,
      call: (tool, args) => (tool === 'write_handoff_note' ? null : agent.call(tool, args)),
    } as Operator;
    for (const shift of [earlyShift, lateShift, nightShift]) shift(silent, careful);
  },
} satisfies Record<string, Baseline<typeof tools>>;
