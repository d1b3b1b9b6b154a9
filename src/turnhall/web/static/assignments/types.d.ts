// What the HTTP API says of assignments. `protocol/assignments.py` explains each field.

interface AssignmentInfo {
  id: string;
  game: string;
  name: string;
  deadline: number | null;
  against: string[];
  seats: number;
  practice: boolean;
  closed: number | null;
  final: string | null;
  starting: boolean;
  problem: string;
  class_name: string;
}
interface HandIn {
  id: string;
  number: number;
  at: number;
  sha256: string;
  by: string;
  imported: boolean;
  verdict: "waiting" | "works" | "broken";
  trial: string | null;
  counts: boolean;
}
interface StudentEntry extends RealName {
  id: string;
  name: string;
  group: string;
  teammates: string[];
  deadline: number | null;
  extended: boolean;
  may_hand_in: boolean;
  versions: number;
  latest: HandIn | null;
  counting: HandIn | null;
}
interface AssignmentBoard {
  assignment: AssignmentInfo;
  final_status: Tournament["status"] | null;
  trials_waiting: number;
  entries: StudentEntry[];
}
interface PlayedMatch {
  match: string;
  purpose: "trial" | "practice" | "final";
  at: number;
  seat: number;
  ranks: number[];
  opponents: string[];
  moves: number;
  timeouts: number;
  fault: "load" | "crash" | "illegal" | "timeout" | null;
  error: string;
  output?: string;
  teams?: number[];
  score?: number;
}
interface ImportedFiles {
  label: string;
  username: string | null;
  hand_in: HandIn | null;
  problem: string;
  cause: string | null;
  late: boolean;
}
interface WorkerInfo {
  name: string;
  created: number;
  jobs: number;
}

/** Each file by its path. */
type ChosenFiles = [string, File][];

/** An assignment's page, for a student or for an organiser. */
interface AssignmentView {
  element: HTMLElement;
  update(board: AssignmentBoard): Promise<void>;
  /** How long the page may wait before it asks again. */
  patienceSeconds(): number;
}
