from airproof.cli import main

raise SystemExit(main())
