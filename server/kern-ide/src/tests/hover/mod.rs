mod chord;
mod form;
mod grammar;
mod repetition;
mod surprisal;
mod syntax;
