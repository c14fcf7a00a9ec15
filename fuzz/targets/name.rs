#![no_main]
tabhand_fuzz::target!(name);
