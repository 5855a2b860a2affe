from platoonbench.app.cli import main

main()
