/* Ctrl-C and SIGTERM, put off so that no temporary file is left behind. */
#pragma once

/* From now on the first such signal only sets a flag and breaks a wait. A second one kills. */
void interrupt_catch(void);
bool interrupt_happened(void);

/* Undoes interrupt_catch. The flag stays. */
void interrupt_release(void);
