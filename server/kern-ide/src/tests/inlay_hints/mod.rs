mod form;
mod repetition;
