from memex_harness.cli import main

main()
