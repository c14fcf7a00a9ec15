#![no_main]
tabhand_fuzz::target!(act_body);
