/* Empty, so that gwcc gets as far as the line that uses tensor cores, and names them there. */
namespace nvcuda
{
namespace wmma
{
}
} // namespace nvcuda
