interface Native {
  /** The pointer's x, y and button at a time in seconds. */
  pointer(seconds: number): number[];
  /** Whether this run is to press the page's one obvious button. */
  pressesButton(): boolean;
  /** An element that was asked for is not there, though these others are. Ends the export, unless told to go on. */
  missElement(message: string, others: string[]): void;
}
