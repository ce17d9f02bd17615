__attribute__((visibility("default"))) double linked_value(void) { return 0.25; }
