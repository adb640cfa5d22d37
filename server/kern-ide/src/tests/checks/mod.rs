mod formatting;
mod parallels;
mod pitch;
mod pitch_evidence;
mod safe_fixes;
mod selection;
mod syntax;
