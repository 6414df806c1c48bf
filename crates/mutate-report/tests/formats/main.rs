//! Every format, drawn from reports that are made by hand.

mod advice;
mod browser;
mod ci;
mod hostile;
mod markdown;
mod sample;
mod text;
