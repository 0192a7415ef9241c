from cellsleuth.cli import main

raise SystemExit(main())
