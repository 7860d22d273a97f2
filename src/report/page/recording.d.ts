// What the page reads of the recording of a run, which observe/recording.h makes. Times are in
// nanoseconds from time zero, and names are those of the result.

export interface Part {
    name: string;
    kind: string;
    group: string | null;
}

export interface Wire {
    name: string;
    group: string | null;
    ends: [string, string]; // down is from the first to the second
    fill: Record<"down" | "up", Record<string, number>> | null; // bytes, by what they were
}

export type Bins = (number | null)[];

export interface TimeSeries {
    bin_ns: number;
    bins: number;
    end_ns: number;
    workloads: {
        name: string;
        errors: Bins;
        gb_per_s: Bins;
        mean_ns: Bins;
        max_ns: Bins;
        in_flight: Bins;
    }[];
    links: { name: string; down: Bins; up: Bins; errors: Bins | null }[];
    queues: { name: string; capacity: number; depth: Bins; rnr_naks: Bins | null }[];
}

export interface Incident {
    at_ns: number;
    kind: string;
    verb: string | null;
    where: string | null;
    text: string;
}

export interface Distribution {
    buckets: [from_ns: number, to_ns: number, count: number][];
    tail: [share: number, ns: number][];
}

// A message; or a note, if `from` is `to`.
export interface Step {
    from: string;
    to: string;
    sent_ns: number;
    at_ns: number;
    name: string;
    text: string;
    link: string | null;
    protocol: string;
    packets: number[];
    state?: string;
    is_other?: boolean; // of another request for the same line
}

export interface Story {
    address: string;
    lanes: string[];
    steps: Step[];
    is_cut: boolean;
}

export interface Sample extends Story {
    workload: string;
    why: "slowest" | "even" | "failed";
    operation: string;
    result: string;
    issued_ns: number;
    latency_ns: number;
    stages_ns: Record<string, number>;
}

export type Field = [name: string, value: string, meaning?: string];
export interface Packet {
    kind: string;
    hex: string;
    crc_ok: boolean;
    note: string | null;
    fields: Field[];
}

export interface Epoch {
    from_ns: number;
    to_ns: number | null;
    naks: [number, number];
}

export interface Recording {
    source: { text: string | null; description: string | null };
    parts: Part[];
    links: Wire[];
    series: TimeSeries;
    marks: Incident[];
    latency: {
        name: string;
        is_group: boolean;
        reads: Distribution | null;
        writes: Distribution | null;
    }[];
    samples: Sample[];
    lines: (Story & { host: string })[];
    packets: Packet[];
    rnr: { name: string; epochs: Epoch[] }[];
    omitted: Record<"marks" | "latency" | "links" | "queues" | "samples", number>;
}
