from turnhall.cli import main

main(prog_name="turnhall")
