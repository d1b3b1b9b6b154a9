export type Color = "red" | "green" | "blue" | "yellow";

export interface Card {
  type: "number" | "joker" | "reboot" | "see-through" | "selection";
  /** A colour, two joined by a hyphen, or `multi`. */
  color: string;
  value: 1 | 2 | 3 | null;
}
export interface Choice {
  select?: number;
  selectValue?: number;
  selectedColor?: Color;
}
export interface Move extends Choice {
  type: "put" | "take" | "nope";
  cards?: Card[];
}
export interface View {
  hand: Card[] | null;
  hand_sizes: number[];
  top: Card;
  under: Card | null;
  demand: { colors: Color[]; count: number };
  pile: number;
  turn: number;
  taken: boolean;
  previous: number | null;
  last_move: Move | null;
  out: number[];
  left: number[];
  top_choice?: Choice;
}
/** A public event. */
export interface Deed {
  type: "laid" | "took" | "noped" | "went_out" | "reshuffled";
  seat?: number;
  cards?: Card[];
  choice?: Choice;
  count?: number;
}
