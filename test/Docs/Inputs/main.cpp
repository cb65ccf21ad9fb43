void launch(int *out);

int main() { launch(nullptr); }
