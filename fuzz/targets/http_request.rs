#![no_main]
tabhand_fuzz::target!(http_request);
