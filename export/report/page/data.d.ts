// Generated from the Go types by "make docs".

type Maybe = number | null;
type Estimate = [Maybe, Maybe, Maybe];
interface Accuracy { pool: string; area: string | null; across: string; neurons: number; available: number; concepts: number; accuracy: number; accuracy_low: number | null; accuracy_high: number | null; chance: number; p_value: number; replicates: string }
interface Alternative { diagram: number; concepts: number[]; size: Maybe }
interface Area { area: string | null; subjects: number | null; neurons: number; concept_cells: number; selective: number | null; selective_low: number | null; selective_high: number | null; called: number | null; sparseness: number | null; sparseness_low: number | null; sparseness_high: number | null; latency_neurons: number; latency: number | null; latency_low: number | null; latency_high: number | null; replicates: string }
interface Cell { recording: string; unit: number; id: number; source: string; electrode?: string; area?: string; neuron: number; nonselective?: boolean; calls: number[]; alone?: string[]; measures: Maybe[]; z: number; family: number; familyProbability: Maybe; region: number; probability: Maybe }
interface Change { pool: string; name: string; neurons: number; before: Maybe; after: Maybe; p: Maybe; q: Maybe; change?: string }
interface ChangeList { tests: { items?: Change[]; total: number }; changed: number }
interface Changes { overlaps: ChangeList; shares: ChangeList; responses: ChangeList; groups: { items?: GroupChange[]; total: number }; differences: { items?: GroupDifference[]; total: number } }
interface Concept { id: number; name: string; called: number; tested: number; size: Estimate; partners: number }
interface Course { concept: string; trials: number; times: number[]; means: number[][]; errors: number[][] }
interface Data { kind: string; doubt: string; bare: boolean; timing: Timing; order: number; fdr: number; alpha: number; areas: { items?: Area[]; total: number }; pools: StoredPool[]; dynamics?: Dynamics[]; changes: Changes }
interface Detail { id: number; panels: Panel[]; concepts: number[]; rates: number[]; errors: Maybe[]; baseline: Maybe; end: Maybe; intervals?: number[]; waveform?: Maybe[] }
interface Dynamics { recording: string; units: number; trials: number; note: string; scores?: Score[]; shown: Score; standing: string; verdict: string; doubtful: boolean; courses: { items?: Course[]; total: number } }
interface Family { id: number; concepts: number[]; size: Estimate; support: Maybe; recordings: number; subjects: number; observed: number; q: Maybe; doubtful?: boolean; shares: number[] }
interface GroupChange { pool: string; area: string | null; group: string; pairs: number; subjects: number | null; overlap_before: number | null; overlap_after: number | null; difference: number | null; difference_low: number | null; difference_high: number | null; p_value: number | null; replicates: string }
interface GroupDifference { pool: string; area: string | null; group_1: string; group_2: string | null; difference: number | null; difference_low: number | null; difference_high: number | null; p_value: number | null; replicates: string }
interface GroupOverlap { pool: string; area: string | null; group: string; pairs: number; subjects: number | null; overlap: number | null; overlap_low: number | null; overlap_high: number | null; replicates: string }
interface NearMiss { recording: string; unit: number; concept: number; trials: number; rate: number; baseline: Maybe; p: number; latency: Maybe; tested: Maybe[]; called?: boolean; stimuli?: number; responding?: number; stimulus?: Stimulus; picture?: string; spikes: number[][]; nonselective?: boolean }
interface Pair { concepts: number[]; observed: number; tested: number; size: Estimate; expected: Maybe; overlap: Estimate; q: Maybe; associated?: boolean }
interface Panel { concept: number; trials: number; rate: number; baseline: Maybe; p: number; latency: Maybe; tested: Maybe[]; called?: boolean; stimuli?: number; responding?: number; stimulus?: Stimulus; picture?: string; spikes: number[][] }
interface Picture { pool: string; concept: string; url: string }
interface Region { id: number; concepts: number[]; size: Estimate; support: Maybe; recordings: number; subjects: number; observed: number; q: Maybe; doubtful?: boolean; shared: boolean; units: number }
interface Score { model: string; dims: number; bits: Maybe; error: Maybe; ahead: Maybe; trials: number; unconverged?: boolean }
interface Square { area: string; across?: string; side: number; neurons: number[]; values: Maybe[] }
interface Stimulus { name: string; trials: number; rate: number; error: Maybe; p: number; called?: boolean }
interface StoredPool { name: string; verdict: string; standing: string; explanation: string; advice?: string[]; order: number; doubtful: boolean; recordings: number; recordingNames?: string[]; nonselective: number; conceptCells: number; evidence: number[]; associated: number; neurons: number; groups: { items?: GroupOverlap[]; total: number }; differences: { items?: GroupDifference[]; total: number }; decoding: { items?: Accuracy[]; total: number }; concepts: { items?: Concept[]; total: number }; shown: { items?: number[][]; total: number }; families: { items?: Family[]; total: number }; regions: { items?: Region[]; total: number }; alternatives: { items?: Alternative[]; total: number }; pairs: { items?: Pair[]; total: number }; triples: { items?: Triple[]; total: number }; confusions: { items?: Square[]; total: number }; similarities: { items?: Square[]; total: number }; cells: { items?: Cell[]; total: number }; others: { items?: Cell[]; total: number }; closest: { items?: NearMiss[]; total: number }; details: { items?: Detail[]; total: number } }
interface Timing { baseline: number[]; window: number[]; bin: number; bins: number; ticksPerBin: number }
interface Triple { concepts: number[]; observed: number; tested: number; size: Estimate }
