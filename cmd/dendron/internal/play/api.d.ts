// What the server sends. Go writes an empty list as null.
declare const d3: typeof import("d3-hierarchy");

interface Api {
  program: { name: string; trees: string[] | null; flows: string[] | null; diagnostics: string; usable: boolean; sound: boolean };
  tree: TreeView;
  walk: WalkView;
  search: MatchView[] | null;
  audit: AuditRecord[][] | null;
  save: string;
  run: Move;
}

interface Graph {
  nodes: { kind: string; label: string; details?: string[]; doc?: string }[];
  edges: GraphEdge[] | null;
}

interface GraphEdge { from: number; to: number; kind: string; label?: string; jump?: boolean }

interface TreeView { graph: Graph | null; names: string[] | null; params: string; breaches: Breach[] | null }

interface Breach { assertion: string; lines: string[]; nodes: number[]; params: string; moves: Move[] }

interface Move { tool: string; args: string; ending: string; value: string }

interface WalkView {
  history: Played[];
  tools: Offer[] | null;
  unlisted: number;
  mayFinish: boolean;
  stuck: boolean;
  system: string;
  user: string;
  tokens: number;
  allTokens: number;
  test: string;
}

interface Played {
  title: string;
  node: number;
  outcome: string;
  message: string;
  branches: { source: string; holds: boolean; reads: string[] | null }[] | null;
}

interface Offer {
  name: string;
  description: string;
  node: number;
  barred: string;
  confirm: boolean;
  definition: string;
  tokens: number;
  args: string;
  results: { label: string; value: string }[];
}

interface MatchView { tool: string; description: string; score: number; reasons: string[] | null }

interface AuditRecord { time: string; kind: string; walk?: string; tree?: string; tool?: string; outcome?: string; reason?: string; offered?: string[] }
