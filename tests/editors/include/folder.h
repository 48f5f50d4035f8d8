#define FROM_A_FOLDER 2
